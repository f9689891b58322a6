"""Writing tensors without pickle."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import save_file
from torch import Tensor


def save_tensors(
    tensors: dict[str, Tensor], path: Path, metadata: dict[str, str] | None = None
) -> None:
    """Write a safetensors file. A failure, such as a full disk, is an ``OSError``."""
    separate, addresses = {}, set()
    for name, tensor in tensors.items():  # the format cannot hold tied weights as one
        address = tensor.untyped_storage().data_ptr()
        separate[name] = (tensor.clone() if address in addresses else tensor).contiguous()
        addresses.add(address)
    path.touch()
    usual_mode = path.stat().st_mode  # safetensors makes a file that only its owner can read
    try:
        save_file(separate, path, metadata)
    except SafetensorError as error:
        raise OSError(f"{path.name} could not be written: {error}") from None
    path.chmod(usual_mode)
