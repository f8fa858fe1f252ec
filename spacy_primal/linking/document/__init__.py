"""What decides a link beside its context: a text's own names, and a recognizer's labels."""
