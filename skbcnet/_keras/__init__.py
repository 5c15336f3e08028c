"""All that touches Keras. Call `startup.start_keras` before importing the rest."""
