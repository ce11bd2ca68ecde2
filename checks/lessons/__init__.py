"""A folder for each lesson, beside the claims that several of them share."""
