import click

from annotator.cli.scoring import FILE, FORM, Reader, reader_options
from cdc_core.formats.clustering_forms import form_named_by


@click.command("convert")
@click.argument("file", type=FILE)
@click.option("-o", "--output", type=click.Path(dir_okay=False), required=True, help="- is standard output.")
@click.option("--format", type=FORM, help="The format to write.  [default: as the output's name says]")
@click.option("--input-format", type=FORM, help="The file's format, if it is not recognised.")
@reader_options
def command(file: str, output: str, format: str | None, input_format: str | None, reader: Reader) -> None:
    """Write gold or a response in another format."""
    from cdc_core.files import atomic_output
    from cdc_core.formats.clusterings import clustering_text

    format = format or form_named_by(output)
    if format is None:
        raise click.UsageError(f"The name {output!r} does not say which format to write. Give --format.")
    clustering = reader.read(file, input_format)
    if format == "gold" and reader.text_of:
        clustering = clustering.with_texts(reader.text_of)
    with atomic_output(output) as out:
        out.writelines(clustering_text(clustering, format, reader.text_of))
