"""This machine's processor, and loading code for it."""

from functools import cache
from typing import Any

from llvmlite import binding


@cache
def processor() -> tuple[str, str, str]:
    """Its triple, name and features, as LLVM gives them."""
    features = binding.get_host_cpu_features().flatten()
    return binding.get_process_triple(), binding.get_host_cpu_name(), features


@cache
def _engine() -> Any:
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    target = binding.Target.from_triple(processor()[0]).create_target_machine(jit=True)
    return binding.create_mcjit_compiler(binding.parse_assembly(""), target)


def load_code(code: bytes, symbol: str) -> int:
    """Gives the address of a function in an object file. What that calls must be loaded already."""
    _engine().add_object_file(binding.ObjectFileRef.from_data(code))
    _engine().finalize_object()
    return int(_engine().get_function_address(symbol))
