"""The Flask application. Routes only parse, call and render."""
