"""What training makes and can go on from: an encoder, and paths to the logits."""

from dataclasses import asdict
from typing import Any, NamedTuple, Self

import numpy as np

from skbcnet._networks.encoding.encoder import Encoder, input_places
from skbcnet._networks.maths.architecture import Architecture
from skbcnet._networks.training.trainer import State
from skbcnet._shared.description import Encoding, Layers


class Path(NamedTuple):
    """Weights that are trained by themselves, and count `gain` times in the model."""

    architecture: Architecture
    state: State
    alpha: float
    adaptive: bool
    gain: float

    def weights(self) -> tuple[list[np.ndarray], list[np.ndarray]]:
        return self.architecture.unpack(self.state.weights)

    def widened(self, n_inputs: int, places: np.ndarray) -> Self:
        """Move the inputs to `places` among more, whose weights are zero."""
        old, state = self.architecture, self.state
        new = old.with_inputs(n_inputs)
        flats = np.zeros((1 + len(state.moments), new.size), np.float32)
        for wide, flat in zip(flats, [state.weights, *state.moments], strict=True):
            new.layers(wide)[0][..., np.r_[places, -1]] = old.layers(flat)[0]
            wide[new.later_layers] = flat[old.later_layers]
        state = State(flats[0], flats[1:], state.steps)
        return self._replace(architecture=new, state=state)

    def to_plain(self) -> dict[str, Any]:
        plain = {"architecture": asdict(self.architecture), "state": vars(self.state)}
        return self._asdict() | plain

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        state = State(**plain["state"]).copy()
        shape = Architecture(**plain["architecture"])
        return cls(shape, state, plain["alpha"], plain["adaptive"], plain["gain"])


class Model(NamedTuple):
    """The logits are `base`, plus each path's gain times its distance from `base`."""

    encoder: Encoder
    network: Path
    linear: list[Path]  # without hidden layers, each on some of the first inputs
    base: np.ndarray  # the logits of the class frequencies

    def layers(self) -> Layers:
        network = self.network
        coefs, intercepts = network.weights()
        coefs[-1] *= network.gain
        intercepts[-1] = self.base + network.gain * (intercepts[-1] - self.base)
        linear = np.zeros((coefs[0].shape[1], len(self.base))) if self.linear else None
        for path in self.linear:
            ((kernel,),), ((intercept,),) = path.weights()
            linear[: len(kernel)] += path.gain * kernel  # type: ignore[index]
            intercepts[-1] += path.gain * (intercept - self.base)
        return Layers(coefs, intercepts, network.architecture.activation, linear)

    def with_encoder(self, encoder: Encoder) -> Self:
        """Go on with an encoder that may have grown; new inputs have no effect yet."""
        old, new = self.encoder.encoding, encoder.encoding
        added = len(new.sources) - len(old.sources)
        places = input_places(old, new)

        def widened(path: Path) -> Path:
            width = path.architecture.widths[0]
            return path.widened(width + added, places[:width]) if added else path

        linear = list(map(widened, self.linear))
        return type(self)(encoder, widened(self.network), linear, self.base)

    def to_plain(self) -> dict[str, Any]:
        encoding = self.encoder.encoding._asdict()
        return {
            "encoder": self.encoder._asdict() | {"encoding": encoding},
            "network": self.network.to_plain(),
            "linear": [path.to_plain() for path in self.linear],
            "base": self.base,
        }

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        network, linear = plain["network"], plain["linear"]
        return cls(
            encoder_of(plain),
            Path.from_plain(network),
            list(map(Path.from_plain, linear)),
            plain["base"],
        )


def encoder_of(plain: dict[str, Any]) -> Encoder:
    """The encoder of a stored model, without copying its weights."""
    encoder = plain["encoder"]
    return Encoder(**encoder | {"encoding": Encoding(**encoder["encoding"])})
