"""Documents from native JSON Lines, platforms' exports, tables and plain text."""

from cdc_core.formats.documents.deletions import read_deletions
from cdc_core.formats.documents.folders import document_files
from cdc_core.formats.documents.native import encode_document, write_documents
from cdc_core.formats.documents.options import Problem, ReadOptions
from cdc_core.formats.documents.reading import Chunk, Parsed, read_chunks, read_documents
from cdc_core.formats.documents.times import format_time, parse_time

__all__ = [
    "Chunk",
    "Parsed",
    "Problem",
    "ReadOptions",
    "document_files",
    "encode_document",
    "format_time",
    "parse_time",
    "read_chunks",
    "read_deletions",
    "read_documents",
    "write_documents",
]
