"""train.py STEPS [--profiler]

A training loop on the GPU. It prints its elapsed seconds; with --profiler, the seconds that
PyTorch's own profiler finds in kernels and copies."""

import sys
import time

import torch

STEPS = int(sys.argv[1])
WIDTH = 4096


def step(model: torch.nn.Module, optimizer: torch.optim.Optimizer, batch: torch.Tensor) -> None:
    optimizer.zero_grad()
    model(batch).square().mean().backward()
    optimizer.step()


def train() -> float:
    layers = [torch.nn.Linear(WIDTH, WIDTH, device="cuda") for _ in range(4)]
    model = torch.nn.Sequential(*layers)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.001)
    batch = torch.randn(WIDTH, WIDTH, device="cuda")
    step(model, optimizer, batch)
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(STEPS):
        step(model, optimizer, batch)
    torch.cuda.synchronize()
    return time.perf_counter() - start


def train_under_profiler() -> float:
    torch.zeros(1, device="cuda")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profiler:
        train()
    on_gpu = [event for event in profiler.events() if event.device_type == torch.autograd.DeviceType.CUDA]
    return sum(event.time_range.elapsed_us() for event in on_gpu) / 1e6


print(train_under_profiler() if "--profiler" in sys.argv else train())
