#!/usr/bin/env python3
"""Trains the network of `denoise --method learned` from scratch. README.md beside it says how."""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

ROOT = Path(__file__).resolve().parents[3]
sys.path.append(str(ROOT / "tests/bench"))

import network  # noqa: E402
from examples import OPPONENT, Examples, describe, make_examples  # noqa: E402
from patches import draw_batch  # noqa: E402

MOMENTUM = 0.95
DECAY = 0.02  # of the weights, relative to the learning rate


def loss_of(weights: list[Tensor], batch: Examples) -> Tensor:
    """The mean logarithm of each patch's squared error, relative to its noise: PSNR, in effect."""
    components, noise, clipping, gains, spectrum = batch
    # The network ignores an offset, but bfloat16 would lose precision to it.
    centred = components - components.mean((2, 3), keepdim=True)
    inputs = network.features(centred, clipping, gains, spectrum)
    with torch.autocast(inputs.device.type, torch.bfloat16):
        predicted = network.predict_noise(weights, inputs)
    errors = (predicted.float() - noise).square().mean((2, 3))
    is_colour = spectrum[:, 4:].sum(1) > 0
    error = torch.where(is_colour, errors.mean(1), errors[:, 0])
    variance = gains.square().mean((1, 2, 3)) * spectrum[:, :4].square().mean(1) + 1e-9
    return (error / variance + 0.01).log().mean()


compiled_loss_of = torch.compile(loss_of)


def orthogonalised(updates: Tensor) -> Tensor:
    """Brings each layer's singular values near 1, by the Newton-Schulz iteration of Muon."""
    matrices = updates.flatten(2)
    is_tall = matrices.shape[1] > matrices.shape[2]
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = (matrices.mT if is_tall else matrices).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = x.baddbmm(gram.baddbmm(gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.mT if is_tall else x).reshape(updates.shape)


def take_step(
    weights: list[Tensor], momenta: dict[torch.Size, Tensor], batch: Examples, rate: Tensor
) -> Tensor:
    """Layers of one shape are updated together, which takes fewer launches."""
    loss: Tensor = compiled_loss_of(weights, batch)
    gradients = torch.autograd.grad(loss, weights)
    with torch.no_grad():
        # A rare patch with a huge gradient must not fill the momentum.
        scale = 1 / (torch.cat([g.flatten() for g in gradients]).norm() + 1e-12)
        for shape, momentum in momenta.items():
            layers = [layer for layer in weights if layer.shape == shape]
            gradient = scale * torch.stack([g for g in gradients if g.shape == shape])
            momentum.mul_(MOMENTUM).add_(gradient)
            updates = orthogonalised(gradient.add(momentum, alpha=MOMENTUM))
            for layer, change in zip(layers, updates + DECAY * torch.stack(layers)):
                layer.addcmul_(change, rate, value=-1)
    return loss.detach()


def train(scenes: Tensor, stored: Examples, options: argparse.Namespace) -> list[Tensor]:
    torch.manual_seed(options.seed)
    device = scenes.device
    weights = [layer.to(device).requires_grad_() for layer in network.random_weights()]
    shapes = Counter(layer.shape for layer in weights)
    momenta = {shape: torch.zeros(n, *shape, device=device) for shape, n in shapes.items()}
    rate, total = torch.zeros(2, device=device)

    def step() -> None:
        batch = draw_batch(scenes, stored, options.batch, options.patch)
        total.add_(take_step(weights, momenta, batch, rate))

    # A step is too short to launch kernel by kernel. The rate is still 0 while it is recorded.
    torch.backends.cudnn.benchmark = True
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    start, period = time.monotonic(), max(options.steps // 50, 1)
    for index in range(1, options.steps + 1):
        rate.fill_(options.rate * min(index / 100, 1 - index / options.steps))
        graph.replay()
        if index % period == 0:
            gain = -10 / np.log(10) * float(total) / period
            print(f"step {index}: {gain:.2f} dB in {time.monotonic() - start:.0f} s", flush=True)
            total.zero_()
    return network.quantised(weights)


def reference_patch(weights: list[Tensor]) -> np.typing.NDArray[np.float32]:
    """A noisy patch above its result. tests/unit/learned.c has the same noise model."""
    y, x = np.indices((16, 24))
    truth = np.dstack([60 + 170 * (x > y), 90 + 5 * x, 120 + 60 * np.sin(x + y / 2)])
    noisy = np.clip(np.rint(truth + np.random.default_rng(1).normal(0, 20, truth.shape)), 0, 255)
    model = {
        "noise": 20,
        "noise_model": "coarse",
        "noise_luminance": [0.48, 0.8, 0.36],
        "noise_curve": [[50, 10], [200, 30]],
        "noise_spectrum": [[16, 18, 20, 22], [10, 12, 14, 16], [20, 22, 24, 26]],
    }
    components, _, clipping, gains, spectrum = describe(noisy, truth, model)
    noise = network.predict_noise(weights, network.features(components, clipping, gains, spectrum))
    inverse = np.linalg.inv(np.vstack([[0.48, 0.8, 0.36], OPPONENT[1:]]))
    result = noisy - np.ptp(noisy) * noise[0].permute(1, 2, 0).numpy() @ inverse.T
    return np.vstack([noisy, result]).astype(np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder with the files of sources.tsv")
    parser.add_argument("--program", type=Path, default=ROOT / "build/cli/gpuimg")
    parser.add_argument("--output", type=Path, default=ROOT / "lib/learned")
    parser.add_argument("--examples", type=int, default=4800)
    parser.add_argument("--steps", type=int, default=170_000)
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--patch", type=int, default=128)
    parser.add_argument("--rate", type=float, default=0.004)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("training needs a CUDA device")

    photos = sorted(options.photos.glob("*.jpg"))
    scenes, examples = make_examples(options.program.resolve(), photos, options.examples)
    weights = train(scenes.cuda(), Examples(*(member.cuda() for member in examples)), options)
    (options.output / "weights.bin").write_bytes(network.to_bytes(weights))
    np.save(options.output / "patch.npy", reference_patch(weights))


if __name__ == "__main__":
    main()
