"""Usage: openmm_water.py RESULTS.npz [PRECISION]. A few steps of a box of water with PME, against OpenMM's reference platform."""
import sys
import numpy as np
import openmm as mm
from openmm import app, unit

field = app.ForceField("tip3p.xml")
box = app.Modeller(app.Topology(), [])
box.addSolvent(field, boxSize=mm.Vec3(2, 2, 2) * unit.nanometer)
system = field.createSystem(box.topology, nonbondedMethod=app.PME, nonbondedCutoff=0.9 * unit.nanometer)


def simulate(platform, **properties):
    integrator = mm.VerletIntegrator(0.001)
    context = mm.Context(system, integrator, mm.Platform.getPlatformByName(platform), properties)
    context.setPositions(box.positions)
    first = context.getState(getForces=True, getEnergy=True)
    integrator.step(5)
    last = context.getState(getPositions=True)
    return first.getPotentialEnergy()._value, first.getForces(asNumpy=True)._value, last.getPositions(asNumpy=True)._value


got, want = simulate("OpenCL", Precision=(sys.argv[2:] or ["single"])[0]), simulate("Reference")
np.savez(sys.argv[1], energy=got[0], forces=got[1], positions=got[2])
errors = [np.linalg.norm(g - w) / np.linalg.norm(w) for g, w in zip(got, want)]
print(f"energy {got[0]:.3f}; relative errors: energy {errors[0]:.1e}, forces {errors[1]:.1e}, positions {errors[2]:.1e}")
sys.exit(not all(e < 1e-3 for e in errors))
