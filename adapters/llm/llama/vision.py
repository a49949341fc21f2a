"""A vision model, through llama.cpp's mtmd: it looks at a picture, then answers prompts on it."""

import ctypes
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import llama_cpp as lib
from llama_cpp import mtmd_cpp as mtmd
from PIL import Image

from adapters.llm.llama import native
from adapters.llm.llama.chat_format import ChatFormat, Defuser
from adapters.llm.llama.native import Context, Entry, Weights, take_error
from models.errors import InputError
from models.pictures.descriptions import Prompt
from models.replies.prompt import Turn

_CONTEXT_TOKENS = 4096
_NODES_BETWEEN_CHECKS = 32  # about one layer
_NO_CALLBACK = mtmd.mtmd_helper_post_decode_callback()


class Vision:
    """`goes_on` is called many times a second during work. It may wait, or say no to end it."""

    def __init__(
        self,
        weights: Weights,
        projector: Path,
        threads: int,
        tile: int | None,
        goes_on: Callable[[], bool],
    ) -> None:
        self._weights, self._tile, self._goes_on = weights, tile, goes_on
        self.context = Context(weights, _CONTEXT_TOKENS, 1)
        self.context.set_threads(threads)
        defuse = Defuser(weights.special_tokens.values())
        self._format = ChatFormat(weights.chat_template, weights.bos, weights.eos, defuse)
        self._marker: str = mtmd.mtmd_default_marker().decode()
        self._nodes = self._picture_end = 0
        self._on_node = lib.ggml_backend_sched_eval_callback(self._between_nodes)
        mtmd.mtmd_helper_log_set(native.LOG_CALLBACK, ctypes.c_void_p())
        params = mtmd.mtmd_context_params_default()
        params.use_gpu, params.n_threads = weights.on_gpu, threads
        params.print_timings = params.warmup = False
        params.cb_eval = self._on_node
        handle = mtmd.mtmd_init_from_file(os.fsencode(projector), weights.model, params)
        if not handle or not mtmd.mtmd_support_vision(handle):
            raise InputError(
                f"llama.cpp cannot read pictures with {projector} ({take_error()}). "
                "Give --vision-projector the one that was made for the vision model."
            )
        self._handle = handle

    def look(self, picture: Image.Image) -> None:
        """Raises RuntimeError if llama.cpp cannot take this picture."""
        before = (self._around_picture("")[0] + self._marker).encode()
        adds_start = not (self._weights.bos and before.startswith(self._weights.bos.encode()))
        text = mtmd.mtmd_input_text(before, len(before), adds_start, True)
        if self._tile:  # stretched, as in its training: with borders it reads writing far worse
            picture = picture.resize((self._tile, self._tile))
        pixels = picture.tobytes()
        bitmap = mtmd.mtmd_bitmap_init(
            *picture.size, (ctypes.c_uint8 * len(pixels)).from_buffer_copy(pixels)
        )
        chunks = mtmd.mtmd_input_chunks_init()
        assert bitmap and chunks
        try:
            bitmaps = (mtmd.mtmd_bitmap_p_ctypes * 1)(bitmap)
            _check(mtmd.mtmd_tokenize(self._handle, chunks, ctypes.byref(text), bitmaps, 1))
            self._picture_end = self._read(chunks)
        finally:
            mtmd.mtmd_input_chunks_free(chunks)
            mtmd.mtmd_bitmap_free(bitmap)

    def answer(self, prompt: Prompt) -> str:
        """The likeliest words that follow the prompt's opening."""
        text = b""
        for piece in self._pieces(prompt):
            text += piece
            if prompt.is_complete(text.decode(errors="ignore")):
                break
        return text.decode(errors="ignore")

    def forget(self) -> None:
        self.context.clear(0)

    def _read(self, chunks: mtmd.mtmd_input_chunks_p) -> int:
        """Returns the position after them."""
        handles, end, encoded = (self._handle, self.context.handle), lib.llama_pos(0), None
        for index in range(mtmd.mtmd_input_chunks_size(chunks)):
            chunk = mtmd.mtmd_input_chunks_get(chunks, index)
            if not (chunk and self._goes_on()):
                break
            place = end.value, 0, native.BATCH_TOKENS
            if mtmd.mtmd_input_chunk_get_type(chunk) != mtmd.MTMD_INPUT_CHUNK_TYPE_IMAGE:
                _check(
                    mtmd.mtmd_helper_eval_chunk_single(
                        *handles, chunk, *place, False, ctypes.byref(end)
                    )
                )
                continue
            # SmolVLM reads each tile and then the whole. With one tile, those are the same pixels.
            if encoded is None or not self._tile:
                _check(mtmd.mtmd_encode_chunk(self._handle, chunk))
                encoded = mtmd.mtmd_get_output_embd(self._handle)
            if self._goes_on():
                _check(
                    mtmd.mtmd_helper_decode_image_chunk(
                        *handles, chunk, encoded, *place, ctypes.byref(end), _NO_CALLBACK, None
                    )
                )
        return end.value

    def _pieces(self, prompt: Prompt) -> Iterator[bytes]:
        after = self._around_picture(prompt.request)[1]
        space = " " if prompt.opening and not after[-1:].isspace() else ""
        tokens, position = self._weights.tokenize(after + space + prompt.opening), self._picture_end
        if not self.context.trim(0, position):
            return
        for _ in range(prompt.max_tokens):
            if not self._goes_on():
                return
            (row,) = self.context.decode([Entry(0, position, tokens)])
            position, token = position + len(tokens), int(self.context.logits(row).argmax())
            if self._weights.ends_turn(token) or token in self._weights.special_tokens:
                return
            tokens = [token]
            yield self._weights.piece(token)

    def _around_picture(self, request: str) -> list[str]:
        return self._format.render([Turn("user", self._marker + request)]).split(self._marker, 1)

    def _between_nodes(self, _node: int, is_asking: bool, _data: object) -> bool:
        """llama.cpp asks at which nodes of the projector to stop, and calls again at those."""
        if is_asking:
            self._nodes += 1
            return self._nodes % _NODES_BETWEEN_CHECKS == 0
        return self._goes_on()


def _check(status: int) -> None:
    if status:
        raise RuntimeError(take_error())
