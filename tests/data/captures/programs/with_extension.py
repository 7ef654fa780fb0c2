"""Usage: with_extension.py [N]"""

import sys
from pathlib import Path

import torch
from torch.utils.cpp_extension import load

load("lessons", [str(Path(__file__).with_name("swish.cu"))], is_python_module=False)
n = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
print(torch.ops.lessons.swish(torch.linspace(-4, 4, n, device="cuda"))[1].item())
