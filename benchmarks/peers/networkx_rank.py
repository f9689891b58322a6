"""``EDGES OUT``: one weighted ``networkx.pagerank``, with its graph building."""

import sys

import networkx as nx
import pandas as pd

edges = pd.read_parquet(sys.argv[1], columns=["source", "target", "role"])
edges["weight"] = edges["role"].map({"navigation": 0.1, "suggestion": 1, "action": 0})
graph = nx.from_pandas_edgelist(edges, edge_attr="weight", create_using=nx.DiGraph)
pd.Series(nx.pagerank(graph), name="pagerank").to_frame().to_parquet(sys.argv[2])
