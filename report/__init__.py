"""Pages and pictures of artifacts."""
