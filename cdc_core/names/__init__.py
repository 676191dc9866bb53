"""What is known about personal names. Every function takes and gives names in `plain` form."""
