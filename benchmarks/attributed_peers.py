"""What users with node features would run instead: SGC, and boosted trees. Each has one usual setting.

Each maps a symmetric adjacency matrix, the features, the labelled nodes and their classes to a class for every node.
"""

import numpy as np
import pandas as pd
import scipy.sparse as sp
from lightgbm import LGBMClassifier
from sklearn.decomposition import TruncatedSVD
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, normalize

Features = np.ndarray | sp.csr_matrix | pd.DataFrame  # a frame holds categories


def sgc(adjacency: sp.csr_matrix, features: Features, nodes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Logistic regression on the features after two steps of normalised propagation."""
    looped = _unweighted(adjacency) + sp.eye(adjacency.shape[0], dtype=np.float32)
    root = sp.diags(np.asarray(looped.sum(axis=1)).ravel() ** -0.5)
    step = (root @ looped @ root).tocsr()
    x = step @ (step @ _dense(encoded(features)))
    return LogisticRegression(max_iter=300).fit(x[nodes], classes).predict(x)


def boosting(adjacency: sp.csr_matrix, features: Features, nodes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """LightGBM on each node's features, their means one and two edges away, and its degree."""
    x, edges = encoded(features), _unweighted(adjacency)
    x = _dense(x) if x.shape[1] <= 128 else TruncatedSVD(128, random_state=0).fit_transform(x)
    mean = normalize(edges, "l1")
    near = mean @ x
    x = np.hstack([x, near, mean @ near, np.asarray(edges.sum(axis=1))])
    leaf = int(np.clip(len(nodes) // 20, 2, 20))
    model = LGBMClassifier(
        n_estimators=200, learning_rate=0.04, colsample_bytree=0.3, min_child_samples=leaf, verbose=-1
    )
    return model.fit(x[nodes], classes).predict(x)


def encoded(features: Features) -> np.ndarray | sp.csr_matrix:
    if isinstance(features, pd.DataFrame):
        return OneHotEncoder(min_frequency=5, dtype=np.float32).fit_transform(features)
    return features


def _dense(x: np.ndarray | sp.csr_matrix) -> np.ndarray:
    return x.toarray() if sp.issparse(x) else x


def _unweighted(adjacency: sp.csr_matrix) -> sp.csr_matrix:
    return sp.csr_matrix((np.ones(adjacency.nnz, np.float32), adjacency.indices, adjacency.indptr), adjacency.shape)
