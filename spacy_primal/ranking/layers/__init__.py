"""The network layers and input features that scorers are made of."""
