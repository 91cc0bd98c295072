from msgspec import Struct


class Rule(Struct, frozen=True):
    pass
