"""Checking the options that choose a context model."""

from spacy_primal.errors import PrimalError
from spacy_primal.linking.context import context_factory, unused_option


def check_context(context: str, space: object, encoder: object) -> None:
    """Refuse a name that is no context model's, and a space or an encoder that the model would not read."""
    context_factory(context)
    if fault := unused_option(context, space, encoder):
        raise PrimalError(f"{fault}\nChange `context=`, or leave out `{'space' if encoder is None else 'encoder'}=`.")
