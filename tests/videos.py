import av


def write_video(path, frames, rotation=0, mirrored=False):
    """Lossless H.264 at ten frames a second, tagged as its frames are."""
    with av.open(str(path), "w", options={"movflags": "faststart"} if path.suffix == ".mp4" else {}) as video:
        stream = video.add_stream("libx264", rate=10, options={"qp": "0", "preset": "ultrafast"})
        stream.width, stream.height, stream.pix_fmt = frames[0].width, frames[0].height, frames[0].format.name
        stream.codec_context.colorspace = frames[0].colorspace
        stream.codec_context.color_range = frames[0].color_range
        if rotation or mirrored:
            stream.set_display_rotation(rotation, hflip=mirrored)
        for index, frame in enumerate(frames):
            frame.pts = index
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return path
