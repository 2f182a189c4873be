import numpy as np
import onnx.parser
import onnxruntime
import pytest

from dartlit.media.input_form import InputForm

IMAGE = np.random.default_rng(0).permutation(32 * 32 * 3).reshape(32, 32, 3).astype(np.uint8)


@pytest.mark.parametrize(
    ("dtype", "scale", "zero_point"),
    [("uint8", 1 / 128, 128), ("int8", 1 / 64, -3), ("int8", 1 / 512, 0), ("uint8", 0.0187, 114)],
    ids=["exact", "ties", "saturated", "coarse"],
)
def test_quantising_agrees_with_onnx_runtime(dtype, scale, zero_point):
    floats = {"size": 32, "mean": (128,) * 3, "deviation": (128,) * 3}
    model = onnx.parser.parse_model(f"""
        <ir_version: 9, opset_import: ["" : 18]>
        g (float[1, 3, 32, 32] x) => ({dtype}[1, 3, 32, 32] q)
        <float scale = {{{scale}}}, {dtype} zero = {{{zero_point}}}> {{ q = QuantizeLinear(x, scale, zero) }}
    """)
    session = onnxruntime.InferenceSession(model.SerializeToString())
    [theirs] = session.run(None, {"x": InputForm(**floats).prepare(IMAGE)})
    ours = InputForm(**floats, dtype=dtype, scale=scale, zero_point=zero_point).prepare(IMAGE)
    np.testing.assert_array_equal(ours, theirs, strict=True)
