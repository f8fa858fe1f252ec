"""The default context model: two small trained networks and a few named signals, on numpy alone."""
