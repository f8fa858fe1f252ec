"""A graph as rdflib holds it."""

from typing import cast

import pyoxigraph
import rdflib

from kb_builder.rdf.notation import NAMESPACES, Notation
from kb_builder.rdf.syntaxes import GraphText, graph_prefixes, graph_quads


def rdflib_graph(graph: GraphText) -> rdflib.Graph:
    """The graph in memory."""
    iris: dict[str, rdflib.URIRef] = {}

    def iri(node: object) -> rdflib.URIRef:
        value = cast(pyoxigraph.NamedNode, node).value
        return iris.get(value) or iris.setdefault(value, rdflib.URIRef(value))

    def term(node: object) -> rdflib.URIRef | rdflib.Literal:
        if not isinstance(node, pyoxigraph.Literal):
            return iri(node)
        plain = node.language or node.datatype.value == f"{NAMESPACES['xsd']}string"
        return rdflib.Literal(node.value, node.language, None if plain else iri(node.datatype))

    result = rdflib.Graph(identifier=rdflib.URIRef(graph.name), bind_namespaces="core")
    for name, namespace in graph_prefixes(graph).items():
        result.bind(name, namespace)
    for quad in graph_quads(graph, Notation()):
        result.add((iri(quad.subject), iri(quad.predicate), term(quad.object)))
    return result
