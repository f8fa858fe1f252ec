"""What decides a link beside its context: a text's own names, a recognizer's labels and the user's restriction."""
