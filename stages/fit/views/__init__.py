"""The fit with other views: their cameras, how far each is believed, and the search against all of them."""
