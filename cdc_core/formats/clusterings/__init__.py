"""Gold and responses, in and out. Both are clusterings: mentions, each with an entity."""

from cdc_core.formats.clusterings.clustering import Clustering, Person
from cdc_core.formats.clusterings.files import clustering_text, read_clustering
from cdc_core.formats.clusterings.tables import write_response

__all__ = ["Clustering", "Person", "clustering_text", "read_clustering", "write_response"]
