package dev.latecomer.html;

/** A picture in SVG, whose own texts are already escaped. */
public interface Drawing {
  String viewBox();

  String svg();
}
