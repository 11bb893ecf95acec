"""Exploratory checks by DoWhy and EconML. They change no verdict."""
