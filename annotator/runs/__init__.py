"""Background jobs, resolver runs, scores, reports and exports."""
