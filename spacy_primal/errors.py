"""The errors that a user can repair. The command prints them without a traceback."""


class PrimalError(Exception):
    """Bad input or a missing resource. It is the error that both packages raise for what a user can repair.

    The message names the cause, with the file and the place if there is one, and ends with the repair.
    """


class BadRecord(PrimalError):
    """One record of a file is wrong. The rest of the file may be fine.

    Args:
        place: The file and the place in it, such as `terms.csv, row 14`.
        problem: What is wrong, as the rest of a sentence.
        repair: What the user can do, as a sentence.
    """

    def __init__(self, place: str, problem: str, repair: str) -> None:
        super().__init__(place, problem, repair)
        self.place = place
        self.problem = problem
        self.repair = repair

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}\n{self.repair}"


class NewerFormat(PrimalError):
    """A later release wrote the file, which may be perfectly sound."""


def check_format_version(name: object, found: object, supported: int, remake: str) -> None:
    """Refuse a saved file whose format this release cannot read.

    Args:
        name: The file, for the message.
        found: The version that it states.
        supported: The newest version. Every earlier one is read too.
        remake: How to write the file again.
    """
    if found in range(1, supported + 1):
        return
    if isinstance(found, int) and found > supported:
        raise NewerFormat(
            f"{name} has format version {found}, and this spacy-primal reads up to version {supported}.\n"
            f"Upgrade spacy-primal, or {remake}."
        )
    raise PrimalError(f"{name} has an unknown format version, {found!r}.\nTo repair it, {remake}.")
