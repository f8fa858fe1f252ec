"""A module for each public function. They stand apart so that no function shadows its module."""
