"""The pages, one module a feature. Each module has a `blueprint`."""
