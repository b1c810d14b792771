"""Assigned work: deadlines, what is closed meanwhile, gradebooks and regrades."""
