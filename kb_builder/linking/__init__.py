"""Linking files of documents, and measuring the links against labelled ones."""
