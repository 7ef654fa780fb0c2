"""Usage: with_triton.py [ROWS]"""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def softmax(out, scores, columns, width: tl.constexpr):
    places = tl.program_id(0) * columns + tl.arange(0, width)
    inside = tl.arange(0, width) < columns
    row = tl.load(scores + places, mask=inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + places, powers / tl.sum(powers), mask=inside)


rows = int(sys.argv[1]) if len(sys.argv) > 1 else 5
scores = torch.arange(rows * 200, device="cuda").reshape(rows, 200).float().sin()
out = torch.zeros_like(scores)
softmax[(rows,)](out, scores, 200, width=256)
print(out[0, 1].item())
