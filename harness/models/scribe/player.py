from pkgutil import resolve_name

from harness.models.interface import Model

Scribe: type[Model] = resolve_name("harness.games.clerk.player:Scribe")
