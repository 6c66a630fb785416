/*
 * Reads polygons, each as a count and then its coordinates. For each it prints the number of
 * vertices that Box2D keeps and the area that it finds. Box2D itself aborts on one that it refuses.
 */
#include <box2d/box2d.h>
#include <iostream>

int main()
{
    for (int count; std::cin >> count;) {
        b2Vec2 vertices[b2_maxPolygonVertices];
        b2PolygonShape shape;
        b2MassData mass;
        if (count > b2_maxPolygonVertices)
            return 1;
        for (int i = 0; i < count; i++)
            std::cin >> vertices[i].x >> vertices[i].y;
        shape.Set(vertices, count);
        if (!shape.Validate())
            return 1;
        shape.ComputeMass(&mass, 1);
        std::cout << shape.m_count << ' ' << mass.mass << '\n';
    }
}
