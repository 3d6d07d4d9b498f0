"""Whether a run's rows can be trusted: each page gets a profile, and their sum is judged against what is usual."""
