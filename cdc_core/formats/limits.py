"""How large input may be. Each limit is far above what platforms write; docs/formats.md lists them."""

MAX_LINE = 32_000_000  # characters in a line, a table's cell or one element of a JSON array
MAX_TEXT = 1_000_000  # characters in a document
MAX_FIELD = 1_000  # characters in an id, an author or a link
MAX_COLUMNS = 2_000  # in a table of posts
MAX_DEPTH = 200  # levels of JSON nesting
MAX_WORKBOOK = 2_000_000_000  # bytes in an xlsx file once unpacked
MAX_UPLOAD = 2_000_000_000  # bytes in a file sent from the browser
