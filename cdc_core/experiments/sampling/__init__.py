"""The thesis's comparison of sampling policies (4.7 to 4.9), on any stream that has gold."""
