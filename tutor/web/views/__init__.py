"""What each template is given. Whatever is not yet revealed is left out here, so it never reaches a page."""
