"""The Namesake application. Its commands and HTTP routes are public; its Python modules are private."""
