"""The five steps of Mayfield et al. (2009): chains, candidate pairs, features, classifier, clustering."""
