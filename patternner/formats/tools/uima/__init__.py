"""UIMA's CAS, as INCEpTION and WebAnno export it: XMI, JSON, or a project's zip file."""
