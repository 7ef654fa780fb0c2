/* Übung 3: Faltung mit konstantem Speicher. Größe der Maske: 5 */
#include <stdio.h>
#define MASKE 5
#define LAENGE 2000

__constant__ float d_maske[MASKE];
float h_ein[LAENGE], h_aus[LAENGE];   // Felder für den Host

__global__ void faltung(const float *ein, float *aus, int laenge) {
	int i = blockIdx.x*blockDim.x + threadIdx.x;
	if (i >= laenge) return;   // überzählige Threads
	float summe = 0.0f;
	for (int j = 0; j < MASKE; j++) {
		int k = i - MASKE/2 + j;
		if (k >= 0 && k < laenge) summe += ein[k] * d_maske[j];
	}
	aus[i] = summe;
}

int main() {
	float h_maske[MASKE] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};
	float *d_ein, *d_aus;
	for (int i = 0; i < LAENGE; i++) h_ein[i] = i % 100;
	cudaMalloc((void **)&d_ein, sizeof(h_ein));
	cudaMalloc((void **)&d_aus, sizeof(h_aus));
	cudaMemcpy(d_ein, h_ein, sizeof(h_ein), cudaMemcpyHostToDevice);
	cudaMemcpyToSymbol(d_maske, h_maske, MASKE * sizeof(float));
	faltung<<<(LAENGE + 255) / 256, 256>>>(d_ein, d_aus, LAENGE);
	cudaMemcpy(h_aus, d_aus, sizeof(h_aus), cudaMemcpyDeviceToHost);
	printf("Größter Wert: %f\n", h_aus[97]);
	return 0;
}
