"""What methods share: their protocols, the decision rule, and wrappers that complete them."""
