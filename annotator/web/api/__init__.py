"""The routes under /api/v1, one module a feature. Each module has a `blueprint`."""
