def is_demo(project):
    return (project.folder / "DEMO.txt").exists()
