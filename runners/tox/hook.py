"""tox withholds PYTHONPATH from its commands, so this hands them our part of it. See any/inquest_hooks.py."""


def change(module):
    construct = module.ExecuteRequest.__init__

    def construct_with_our_folder(request, *values, **named):
        construct(request, *values, **named)
        add_our_folder(request)

    module.ExecuteRequest.__init__ = construct_with_our_folder


@safely
def add_our_folder(request):
    present = request.env.get("PYTHONPATH", "")
    if Records.current is None and MARK not in present:
        folders = filter(None, [os.path.join(SCRATCH, "any"), present])
        request.env = dict(request.env, PYTHONPATH=os.pathsep.join(folders))
