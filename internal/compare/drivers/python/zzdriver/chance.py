"""Gives both sides the same luck during the search, so that a random id or order drowns nothing else."""

from __future__ import annotations

import os
import random

from .builtin import replace


class Chance:
    """A witness must hold with real chance, since code may draw in another way and behave alike."""

    def __init__(self) -> None:
        self.is_fixed, self.real_bytes = False, os.urandom
        self.seed, self.system = random.seed, random.Random()

    def install(self) -> None:
        replace(os, urandom=self.draw)
        replace(random, _urandom=self.draw)

    def draw(self, count: int) -> bytes:
        return self.system.getrandbits(8 * count).to_bytes(count, "big") if self.is_fixed and count > 0 else self.real_bytes(count)

    def fix(self, seed: int | None) -> None:
        if seed is not None or self.is_fixed:
            self.seed(seed)
            self.system.seed(seed and seed + 1)
        self.is_fixed = seed is not None


chance = Chance()
