"""The expected answers to the exercises: a module for each notebook, with a dict `ANSWERS`."""
