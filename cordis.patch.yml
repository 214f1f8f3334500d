- insert:
    - id: inquest
      name: dsh-inquest
