import av


def write_video(path, frames, rotation=0, mirrored=False, title=None):
    """Lossless H.264 at ten frames a second, tagged as its frames are."""
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as video:
        stream = video.add_stream("libx264", rate=10, options={"qp": "0", "preset": "ultrafast"})
        encoder, first = stream.codec_context, frames[0]
        encoder.width, encoder.height, encoder.pix_fmt = first.width, first.height, first.format.name
        encoder.colorspace, encoder.color_range = first.colorspace, first.color_range
        if title:
            video.metadata["title"] = title
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for index, frame in enumerate(frames):
            frame.pts = index
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path
