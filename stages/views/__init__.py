"""The views stage: the subject from other sides."""
