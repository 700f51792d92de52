"""Results as one HTML page that needs nothing else. Each section is a function from the results to markup."""
