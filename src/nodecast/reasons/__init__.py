"""Why a node got a class: a surrogate of the predictions, additive in labelled nodes, relations and features."""
